// The board's clock, and the encoder counts that it captures at each tick.
#pragma once

#include <stdint.h>

struct Tick {
  uint16_t sequence;
  uint32_t clock_us;
  uint32_t counts[2];       // as wired: first and second encoder
  uint16_t encoder_errors;  // times that both channels changed at once
};

void sampling_begin(uint16_t period_us);
void sampling_set_period(uint16_t period_us);  // from the next tick on
bool tick_is_due();
Tick take_tick();
