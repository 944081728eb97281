"""Python declarations: Pydantic, msgspec, TypedDict, dataclasses, enums and aliases."""
