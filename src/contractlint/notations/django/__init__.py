"""Django's models and the serializers of REST framework, read from the origins of their fields."""
