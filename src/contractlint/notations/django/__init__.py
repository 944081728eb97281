"""Django's models and the serializers of REST framework, read from the origins of their fields.

`options` reads the call that declares a field, and `choices` the values that it allows. `models` reads a
model. `serializers` makes a declaration of its `fields` and `overrides`, and `instances` says which
serializer a value is.
"""
