"""Drawing code for menus and the panels beside them."""
