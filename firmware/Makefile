# make toolchain             unpack Debian's AVR packages under build/; needs no root
# make [DRIVER=pwm_dir]      build the firmware; the driver is config.h's by default
# make flash PORT=/dev/...   build it and upload it with avrdude
# make simulator             also build what runs it in simavr

DRIVER ?= configured
BUILD := build
TOOLCHAIN := $(abspath $(BUILD)/toolchain)
# Where gcc-avr, arduino-core-avr and simavr are: as unpacked, or else as installed.
USR ?= $(firstword $(wildcard $(TOOLCHAIN)/usr) /usr)
ARDUINO ?= $(USR)/share/arduino/hardware/arduino/avr
PACKAGES := gcc-avr binutils-avr avr-libc arduino-core-avr libsimavr-dev libsimavr2 libelf1

SKETCH := $(sort $(wildcard hd2/*))
CORE := $(addprefix $(ARDUINO)/cores/arduino/,\
	main.cpp abi.cpp Print.cpp HardwareSerial.cpp HardwareSerial0.cpp HardwareSerial1.cpp \
	hooks.c wiring.c wiring_analog.c wiring_digital.c)
SOURCES := $(SKETCH) $(CORE)

# The Arduino IDE's options for this board.
AVR_FLAGS = -mmcu=atmega2560 -DF_CPU=16000000L -DARDUINO=10819 -DARDUINO_AVR_MEGA2560 \
	-DARDUINO_ARCH_AVR -Os -flto -ffunction-sections -fdata-sections -Wall -Wextra \
	-I$(ARDUINO)/cores/arduino -I$(ARDUINO)/variants/mega \
	-DBUILD_ID=$(firstword $(shell cat $(SKETCH) | cksum))UL $(FLAGS_$*)
FLAGS_sabertooth := -DMOTOR_DRIVER=SABERTOOTH
FLAGS_pwm_dir := -DMOTOR_DRIVER=PWM_DIR
FLAGS_other_version := -DPROTOCOL_VERSION=99
VARIANTS := configured sabertooth pwm_dir other_version
SIMAVR_LIBRARIES = $(USR)/lib/$(shell $(CC) -print-multiarch)

.PHONY: firmware flash simulator toolchain
.DELETE_ON_ERROR:

firmware: $(BUILD)/$(DRIVER)/hd2.hex
	@cat $(BUILD)/$(DRIVER)/size.txt

flash: firmware
	$(if $(PORT),,$(error Name the board's port: make flash PORT=/dev/ttyACM0))
	avrdude -p atmega2560 -c wiring -P $(PORT) -b 115200 -D -U flash:w:$(BUILD)/$(DRIVER)/hd2.hex:i

simulator: $(BUILD)/$(DRIVER)/hd2.hex $(BUILD)/libmega.so $(BUILD)/bootloader.hex

$(VARIANTS:%=$(BUILD)/%/hd2.hex): $(BUILD)/%/hd2.hex: $(SOURCES) Makefile
	mkdir -p $(@D)
	cd $(@D) && $(USR)/bin/avr-gcc $(AVR_FLAGS) -std=gnu11 -c $(abspath $(filter %.c,$^))
	$(USR)/bin/avr-gcc $(AVR_FLAGS) -std=gnu++11 -fno-exceptions -fno-threadsafe-statics \
		-Wl,--gc-sections -o $(@D)/hd2.elf $(@D)/*.o -x c++ $(filter %.ino %.cpp,$^)
	rm $(@D)/*.o
	$(USR)/bin/avr-nm --demangle $(@D)/hd2.elf > $(@D)/symbols.txt
	$(USR)/bin/avr-size $(@D)/hd2.elf > $(@D)/size.txt
	$(USR)/bin/avr-objcopy -O ihex -R .eeprom $(@D)/hd2.elf $@

# The firmware's framing is built in too, so that tests can run it at full speed.
$(BUILD)/libmega.so: harness/mega.c hd2/framing.c hd2/framing.h Makefile
	mkdir -p $(@D)
	$(CC) -O2 -Wall -shared -fPIC -isystem $(USR)/include/simavr -o $@ $(filter %.c,$^) \
		-L$(SIMAVR_LIBRARIES) -Wl,--disable-new-dtags,-rpath,$(SIMAVR_LIBRARIES) -lsimavr

# Without its start address, a record that simavr complains of.
$(BUILD)/bootloader.hex: $(ARDUINO)/bootloaders/stk500v2/stk500boot_v2_mega2560.hex Makefile
	mkdir -p $(@D)
	grep -v '^:04000003' $< > $@

$(CORE):
	$(error No AVR toolchain. Run: make -C $(CURDIR) toolchain)

toolchain: $(TOOLCHAIN)/usr

# apt keeps its lists in a folder of ours, so it changes nothing on the machine.
DOWNLOAD := $(abspath $(BUILD)/download)
APT := apt-get -qq -o Dir::State::Lists=$(DOWNLOAD)/lists -o Dir::Cache=$(DOWNLOAD) \
	-o APT::Sandbox::User=$$(id -un)

$(TOOLCHAIN)/usr:
	rm -rf $(DOWNLOAD)
	mkdir -p $(DOWNLOAD)/lists/partial $(TOOLCHAIN)
	$(APT) update
	cd $(DOWNLOAD) && $(APT) download $(PACKAGES)
	cd $(DOWNLOAD) && for package in *.deb; do dpkg --extract $$package root || exit; done
	mv $(DOWNLOAD)/root/usr $@
	rm -rf $(DOWNLOAD)
