"""SQL that an application writes out, outside its migrations.

strings     finds it in code
files       what one file's SQL defines and asks for, as plain data, which `statements` fills in
uses        the columns that one query names, and the tables that each may belong to
lacking     holds the queries to all that is known of the tables
"""
