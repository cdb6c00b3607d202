king-thanks = Thank you, { $name }
