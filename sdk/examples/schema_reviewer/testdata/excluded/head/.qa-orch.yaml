exclude: [migrations/, legacy/]
