"""What Blade, Twig and Razor have to do with routes and actions."""
