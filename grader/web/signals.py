"""What the site tells the apps that build on it."""

from django.dispatch import Signal

# Sent once in each process, just before it serves, with `service`. A receiver may start a daemon thread.
serving = Signal()
