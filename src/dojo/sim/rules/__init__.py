"""The rules that a well-shaped request can still break. Each raises the `ApiError` that the real API gives."""
