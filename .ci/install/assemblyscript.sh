from_npm assemblyscript assemblyscript@0.28.20
expose asc "$QA_ORCH_TOOLS/assemblyscript/node_modules/.bin/asc"
