"""Drive the tracked robot as a Gymnasium environment."""

import gymnasium

environment = gymnasium.make("hd2_control.environments:hd2_control/field-v0")
observation, _ = environment.reset(seed=0)
total, is_over = 0.0, False
while not is_over:
    ahead, left, heading, speed, turn_rate, *_ = observation
    forwards, turn = speed + 3 * ahead, 0.3 * (turn_rate + 6 * left + 4 * heading)
    observation, reward, lost, ended, _ = environment.step([forwards - turn, forwards + turn])
    total, is_over = total + reward, lost or ended
print(f"Return {total:.1f}")
