"""The position of the menu panel, and of the content that is drawn beside it, in design pixels."""

MENU_LEFT = 36
MENU_WIDTH = 400
WIDE_MENU_WIDTH = 880
CONTENT_LEFT = MENU_LEFT + MENU_WIDTH + 20
