"""Tells the faults that are shown to do harm from those that may be a loose type or a misreading.

In code that has shipped, nearly every call works. So an audit asks for evidence that a difference is a slip:
the call has one reading, what it sends or reads is spelled out, and the code around it agrees. A gate needs
none of this, since a difference that a change has just made is a slip far more often.

`callers` asks whether a call runs and means this server, `routes` whether its endpoint is truly missing, and
`drift` whether a difference in its data does harm. `findings` puts the three together.
"""
