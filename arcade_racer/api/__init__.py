"""The implementation of the exports of `arcade_racer`, `arcade_racer.testing` and `arcade_racer.gym`."""
