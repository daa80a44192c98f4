#!/bin/sh
# Regenerate the trained controllers of the regulated systems. Needs `hd2` on the PATH.
set -e
cd "$(dirname "$0")"

train() {
    scenario=$1 controller=$2
    shift 2
    hd2 train "$scenario" --controller "$controller" --out "$scenario.$controller.yaml" "$@"
}

for controller in fuzzy pid lqr; do
    train cart_pole $controller
    train cart_pole_recovery $controller
done
train cart_pole fuzzy_boxes
train cart_pole_recovery fuzzy_boxes \
    --set trainer.generations=200 --set trainer.duration=20 --set trainer.episodes=128
train cart_pole boxes
train cart_pole fcmac
train cart_pole belbic
for controller in fuzzy pid lqr; do
    train pendulum $controller --set trainer.episodes=4
done
train pendulum belbic
train submarine pid --set trainer.episodes=4
train submarine belbic --set trainer.trials=200
train ph classifier
train ph pid
train ph belbic
