"""Motor drivers. Each reads the Arduino's outputs and gives both motors' signed duty."""

from hd2_control.simulation.arduino.mega import CLOCK_HZ, STEP_NS, Mega

# Registers of the ATmega2560.
_DDRA, _PORTA, _DDRB = 0x21, 0x22, 0x24
_TCCR1A, _ICR1, _OCR1A, _OCR1B = 0x80, 0x86, 0x88, 0x8A
_UCSR1A, _UBRR1 = 0xC8, 0xCC


class Sabertooth:
    """Packet serial, after the maker's guide. Its ramp and deadband are stored but not modelled."""

    _ADDRESS = 128
    _TIMEOUT, _BAUD, _RAMP = 14, 15, 16
    _BAUDS = (0, 2400, 9600, 19200, 38400, 115200)

    def __init__(self) -> None:
        self.baud, self.ramp = 38400, 10  # as `hd2 check` leaves them; new ones have 9600 and 1
        self.power_cycle()

    def power_cycle(self) -> None:
        self._duties = [0.0, 0.0]
        self._timeout_ns = self._silence_ns = 0
        self._packet = b""

    def step(self, mega: Mega) -> tuple[float, float]:
        self._silence_ns += STEP_NS
        if (data := mega.pins.to_driver.take()) and self._matches_baud(mega):
            for byte in data:
                self._packet = (self._packet + bytes([byte]))[-4:]
                if self._packet[0] == self._ADDRESS and len(self._packet) == 4:
                    self._obey(*self._packet[1:])
        if self._silence_ns >= self._timeout_ns > 0:
            self._duties = [0.0, 0.0]
        return self._duties[0], self._duties[1]

    def _matches_baud(self, mega: Mega) -> bool:
        cycles_per_bit = (8 if mega.pins.memory[_UCSR1A] & 2 else 16) * (mega.word(_UBRR1) + 1)
        return abs(CLOCK_HZ / cycles_per_bit / self.baud - 1) < 0.03

    def _obey(self, command: int, value: int, checksum: int) -> None:
        if checksum != (self._ADDRESS + command + value) & 0x7F:
            return
        self._silence_ns = 0
        if command in (0, 1, 4, 5):
            self._duties[command // 4] = (-value if command % 2 else value) / 127
        elif command == self._TIMEOUT:
            self._timeout_ns = value * 100_000_000
        elif command == self._RAMP:
            self.ramp = value
        elif command == self._BAUD:
            self.baud = self._BAUDS[value]
            self.power_cycle()


class PwmDir:
    """Duty on pins 11 and 12, direction on 22 and 23, enable on 24, all pulled low. No timeout."""

    def step(self, mega: Mega) -> tuple[float, float]:
        high = mega.pins.memory[_PORTA] & mega.pins.memory[_DDRA]
        if not high & 4:
            return 0.0, 0.0
        first = self._duty(mega, _OCR1A, timer_bit=0x80, pin_bit=0x20)
        second = self._duty(mega, _OCR1B, timer_bit=0x20, pin_bit=0x40)
        return -first if high & 1 else first, -second if high & 2 else second

    def _duty(self, mega: Mega, compare: int, timer_bit: int, pin_bit: int) -> float:
        is_driven = mega.pins.memory[_TCCR1A] & timer_bit and mega.pins.memory[_DDRB] & pin_bit
        return (mega.word(compare) + 1) / (mega.word(_ICR1) + 1) if is_driven else 0.0
