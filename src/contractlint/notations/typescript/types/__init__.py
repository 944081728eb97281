"""Works out TypeScript types as the compiler would, as far as a contract needs them.

model, budget, program                  types while they are worked out, the bound on that work, its memory
context                                 where a type stands, and what the rows below may ask about its parts
checker                                 from syntax to a type; it calls on the next two rows
names, members, jsdoc, library          named types, object types, `@default`, the utility types
expressions, results, literals          `typeof` a value
algebra, operators, mapping,
templates, assignability, structure     operations on types, which know no syntax
decorated                               hands a decorated class to its library
foreign, inference                      third-party types, and those of schemas such as `z.infer`
wire                                    from a type to the shape that is compared
"""
