"""Razor pages, views and components, each of which is a class of C#."""
