//! PNG and PBM, one pixel a cell.

use png::{BitDepth, ColorType};

use super::support::*;

fn png(colour: ColorType, depth: BitDepth, pixels: &[u8]) -> Vec<u8> {
    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, 3, 3);
    encoder.set_color(colour);
    encoder.set_depth(depth);
    if colour == ColorType::Indexed {
        encoder.set_palette(&[255, 255, 255, 0, 0, 0][..]);
    }
    encoder.write_header().unwrap().write_image_data(pixels).unwrap();
    file
}

fn glider(dead: &[u8], alive: &[u8]) -> Vec<u8> {
    (0..9)
        .flat_map(|i| if GLIDER.contains(&(i % 3, i / 3)) { alive } else { dead })
        .copied()
        .collect()
}

/// The glider in each kind of image.
pub fn samples() -> Vec<Vec<u8>> {
    vec![
        png(ColorType::Grayscale, BitDepth::One, &[0xa0, 0xc0, 0x00]),
        png(ColorType::Grayscale, BitDepth::Sixteen, &glider(&[255, 0], &[0, 255])),
        png(ColorType::Indexed, BitDepth::Eight, &glider(&[0], &[1])),
        png(ColorType::Rgb, BitDepth::Eight, &glider(&[250, 250, 240], &[0, 0, 90])),
        png(ColorType::Rgba, BitDepth::Eight, &glider(&[0, 0, 0, 0], &[0, 0, 0, 255])),
        b"P1\n# A comment.\n3 3\n0 1 0\n001 1\r\n11\n".to_vec(),
        b"P4 3 3\n\x40\x20\xff".to_vec(),
    ]
}

#[test]
fn dark_pixels_are_alive() {
    for image in samples() {
        assert_reads(&image, &GLIDER);
        assert_reads(gzip(&image), &GLIDER);
        assert!(read(&image).warnings.is_empty());
    }
    assert_reads(b"P4 8 1\n\x20", &[(2, 0)]);
}

#[test]
fn an_image_that_is_not_dark_on_light_is_refused() {
    for (dead, alive) in [(160, 100), (255, 190)] {
        let image = png(ColorType::Grayscale, BitDepth::Eight, &glider(&[dead], &[alive]));
        assert_refused(image, "not dark on light");
    }
    let on_clear = |alive: [u8; 4]| png(ColorType::Rgba, BitDepth::Eight, &glider(&[0; 4], &alive));
    for light in [[255; 4], [255, 255, 0, 255]] {
        assert_refused(on_clear(light), "not dark on light");
    }
    assert_reads(on_clear([0; 4]), &[]);
}

#[test]
fn cut_and_oversized_images_are_refused() {
    for image in samples() {
        for length in 8..image.trim_ascii_end().len() {
            assert!(try_read(&image[..length]).is_err(), "{length} bytes of {image:?}");
        }
    }
    assert_refused("P1 2 1 1 0 1", "more than its 2x1 pixels");
    assert_refused("P1 2 1 1 2", "not 0 or 1");
    assert_refused("P4 99999 99999\n", "too large");
}
