"""The actors, and the secured links that they talk over."""
