// After a watchdog reset the watchdog runs on at 16 ms. Stop it before anything else starts.

#include <avr/wdt.h>

__attribute__((naked, used, section(".init3"))) static void stop_watchdog(void) {
  MCUSR = 0;
  wdt_disable();
}
