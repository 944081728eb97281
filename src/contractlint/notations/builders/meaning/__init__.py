"""What a schema accepts and gives. `views` builds its shapes, and the other modules each answer one question:

absence     whether a key may be left out, and what is filled in
narrowing   what its checks leave of a shape
outputs     what it makes of one value, for the code that comes after it
preprocessing   what code before it lets through
rewriting   what checks see after a step such as `trim`
coercion    what it reads beyond its type
wording     what it says when it refuses
traits      whether its views differ at all
"""
