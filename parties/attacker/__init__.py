"""The attacker as an actor. It holds its view, its own stream and what it has stolen."""
