class Order(models.Model):
    total: int = models.BigIntegerField()
    note = models.TextField()

    def related(self):
        is_open = models.Q(paid=False)
        return Order.objects.filter(is_open)
