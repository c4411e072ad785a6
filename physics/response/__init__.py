"""The laws of motion and contact. Both engines take them from here."""
