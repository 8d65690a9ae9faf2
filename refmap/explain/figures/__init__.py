"""The views as pictures. Only this package imports matplotlib."""
