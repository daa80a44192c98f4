"""Controllers for the cart-pole, the pendulum, the submarine and the pH tank."""
