"""python tune_from_bag.py BAG GAINS.yaml"""

import sys

import hd2_control

bag, out = sys.argv[1:]
try:
    tuned = hd2_control.tune(bag, changes={"tuner.iterations": 60})
except hd2_control.InputError as refusal:
    sys.exit(f"No gains: {refusal}")
tuned.save(out)
print(tuned.figures())
print(f"Delay {tuned.settings.robot.delay:.3f} s")
