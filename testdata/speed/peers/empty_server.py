"""A FastMCP server whose nine tools do no work, so no real one can start faster."""

import fastmcp

app = fastmcp.FastMCP("empty")
for letter in "abcdefghi":

    @app.tool(name=letter, description="Gives the id back.")
    def identity(run_id: str) -> str:
        return run_id


app.run(show_banner=False)
