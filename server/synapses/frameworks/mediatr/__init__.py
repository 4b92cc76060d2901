"""MediatR and MassTransit."""
