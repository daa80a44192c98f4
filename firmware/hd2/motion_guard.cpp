#include "motion_guard.h"

#include <stdlib.h>

const uint16_t WINDOW_US = 15000;
const uint32_t PATIENCE_US = 70000;
const int16_t REAL_MOTION = 3;  // counts; with one channel dead, windows range from -1 to 1

MotionGuard::Verdict MotionGuard::watch(
    int16_t millivolts, int16_t counts, uint16_t elapsed_us, uint16_t threshold) {
  int8_t direction = (uint16_t)abs(millivolts) < threshold ? 0 : millivolts > 0 ? 1 : -1;
  if (direction != direction_) *this = MotionGuard();
  direction_ = direction;
  if (!direction) return FOLLOWS;

  moved_ += direction * counts;
  window_us_ += elapsed_us;
  if (window_us_ < WINDOW_US) return FOLLOWS;

  int16_t moved = moved_;
  if (!suspect_us_ || moved < worst_) worst_ = moved;
  bool is_braking = moved >= worst_ + REAL_MOTION + abs(worst_) / 8;
  suspect_us_ = moved >= REAL_MOTION || is_braking ? 0 : suspect_us_ + window_us_;
  moved_ = window_us_ = 0;
  if (suspect_us_ < PATIENCE_US) return FOLLOWS;
  return moved <= -REAL_MOTION ? BACKWARDS : STILL;
}
