"""What has no subject of its own. Importing this package loads no Django."""
