from hd2_control.cli.main import app

app(prog_name="hd2")
