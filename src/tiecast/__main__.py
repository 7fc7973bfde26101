from tiecast.cli.main import app

app(prog_name="tiecast")
