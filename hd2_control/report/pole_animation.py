"""The cart and its pole as an SVG that plays by itself, with no script."""

import numpy as np

from hd2_control.kernels.state import Vector
from hd2_control.plants.cart_pole import CartPoleParameters

_FRAME, _LONGEST = 0.04, 30.0  # s
_SVG = """<svg xmlns="http://www.w3.org/2000/svg" viewBox="-230 -160 460 320"
 font-family="sans-serif">
<text x="-152" y="-135" font-size="15" font-weight="bold">The first {seconds:.3g} s</text>
<g>{camera}
<path d="M{left:.0f} 14H{right:.0f}" stroke="#888" stroke-width="2"/>
<g font-size="12" text-anchor="middle" fill="#555">{marks}</g>
<g transform="translate({first_place})">{cart}
<rect x="-22" y="-10" width="44" height="22" rx="3" fill="#1f77b4"/>
<path d="M0 0V-{length:.0f}" transform="rotate({first_angle})" stroke="#ff7f0e" stroke-width="6"
 stroke-linecap="round">{pole}</path>
<circle r="3"/></g></g></svg>"""


def pole_animation(
    position: Vector, angle: Vector, period: float, plant: CartPoleParameters
) -> str:
    stride = max(round(_FRAME / period), 1)
    frames = slice(0, max(round(_LONGEST / period), 1), stride)
    scale = 40.0 / plant.half_length  # pixels for a metre
    places = scale * np.clip(position[frames], -1e4, 1e4)
    degrees = np.degrees(np.unwrap(angle[frames])) + 180 * plant.hanging
    seconds = len(places) * stride * period

    def play(kind: str, values: Vector) -> str:
        listed = ";".join(f"{value:.1f}" for value in values)
        return (
            f'<animateTransform attributeName="transform" type="{kind}" values="{listed}" '
            f'dur="{seconds:g}s" repeatCount="indefinite"/>'
        )

    left, right = min(places.min(), 0) - 230, max(places.max(), 0) + 230
    spacing = max(round(60 / scale), round((right - left) / scale / 200), 1)  # m
    metres = spacing * np.arange(np.ceil(left / scale / spacing), right / scale / spacing)
    return _SVG.format(
        seconds=seconds,
        camera=play("translate", np.clip(places, -170, 170) - places),  # follows a cart that strays
        left=left,
        right=right,
        marks="".join(f'<text x="{scale * at:.0f}" y="34">{at + 0:g} m</text>' for at in metres),
        first_place=places[0],
        first_angle=degrees[0],
        cart=play("translate", places),
        length=2 * plant.half_length * scale,
        pole=play("rotate", degrees),
    )
