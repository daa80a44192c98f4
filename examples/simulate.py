"""Compare two controllers on the same ground."""

import hd2_control

for controller in ("nioc", "kanayama"):
    settings = hd2_control.load("field", changes={"controller": controller, "seed": 4})
    run = hd2_control.simulate(settings)
    print(f"{controller}: total RMSE {run.rmse.total:.4f}, ends at {run.pose[-1].round(2)}")
