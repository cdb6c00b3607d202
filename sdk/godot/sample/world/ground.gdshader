// Paints one tile from an image with a pixel for each cell. Noise roughens the cells' edges and mottles them.
shader_type spatial;
render_mode specular_disabled;

// A pixel whose alpha is 0 is water.
uniform sampler2D cells : source_color, filter_nearest, repeat_disable;
uniform float cell_m;

varying vec2 world;
varying vec2 in_tile;

float hash(vec2 point) {
	vec3 mixed = fract(point.xyx * 0.1031);
	mixed += dot(mixed, mixed.yzx + 33.33);
	return fract((mixed.x + mixed.y) * mixed.z);
}

float noise(vec2 point) {
	vec2 corner = floor(point);
	vec2 blend = smoothstep(0.0, 1.0, fract(point));
	float near = mix(hash(corner), hash(corner + vec2(1.0, 0.0)), blend.x);
	float far = mix(hash(corner + vec2(0.0, 1.0)), hash(corner + vec2(1.0, 1.0)), blend.x);
	return mix(near, far, blend.y);
}

void vertex() {
	world = (MODEL_MATRIX * vec4(VERTEX, 1.0)).xz;
	in_tile = VERTEX.xz / cell_m;
}

void fragment() {
	vec2 shift = vec2(noise(world * 0.9), noise(world * 0.9 + 40.0)) - 0.5;
	vec4 cell = texture(cells, (in_tile + shift * 0.55) / 32.0);
	float mottle = 0.86 + 0.16 * noise(world * 0.15) + 0.06 * noise(world * 0.8) + 0.05 * noise(world * 4.0);
	float ripple = step(0.8, noise(world * vec2(0.8, 3.0) + TIME * 0.4)) * (1.0 - cell.a);
	ALBEDO = cell.rgb * mottle + 0.12 * ripple;
}
