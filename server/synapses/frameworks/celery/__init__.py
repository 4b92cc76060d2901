"""Celery and other job queues of Python."""
