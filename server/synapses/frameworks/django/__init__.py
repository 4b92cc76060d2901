"""Django and the Django REST framework."""
