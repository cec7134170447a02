"""Backup and restore: one archive of the data and the models, which opens on either database.

A backup is made while the service runs. A restore, into an empty installation, is all or nothing.
"""
