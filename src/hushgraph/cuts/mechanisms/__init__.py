"""The mechanisms behind the releases. These see true ties."""
