"""ASP.NET Core."""
