"""Plus & Minus."""
