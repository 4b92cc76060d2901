"""What frameworks connect: routes, requests, events and settings. Each framework is a folder of mostly data."""
