"""What an attacker can work out from its view and its background knowledge."""
