def label(order):
    return order.coupon
