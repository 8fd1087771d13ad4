demi_layer(demi_runtime)
