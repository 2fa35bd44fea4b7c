"""The Gymnasium environment and its observations. `arcade_racer.gym` registers and exports them."""
