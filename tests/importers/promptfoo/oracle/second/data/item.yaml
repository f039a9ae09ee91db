size: 2
name: cup
