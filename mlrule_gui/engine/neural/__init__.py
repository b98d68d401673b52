"""The BP-MLL, CART-M and TCART-M nets."""
