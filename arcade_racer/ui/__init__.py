"""The interactive application: its window, main loop, input devices, screens and track editor."""
