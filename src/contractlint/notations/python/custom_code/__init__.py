"""What the validators and serializers that a user writes do to the shapes of a model."""
