"""The sounds of impacts as arrays of samples: the chime, files, and their mix."""
