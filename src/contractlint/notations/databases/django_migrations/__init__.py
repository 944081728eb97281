"""Django's migrations, replayed into the state that `makemigrations` compares the models with.

apps         which folder holds the migrations of a model, and the label of its app
graph        which of them run on a new database, and in what order
operations   what each does to the `state`
reader       the tables that the state describes
unmigrated   what the models need that the state lacks
"""
