@pytest.fixture
def test_client():
    return Client()


def test_should_check_nothing():  # want test-without-assertion
    expected = total()  # assert expected
    print("assert")


def test_raises():
    with pytest.raises(ValueError):
        total(-1)


def round_trip(value):
    assert load(dump(value)) == value


def test_helper():
    round_trip(1)


@pytest.mark.skip(reason="later")  # want skipped-test
def test_skipped():
    pass


@pytest.mark.skipif(WINDOWS, reason="paths")
async def test_waits():
    await asyncio.sleep(0)
    await asyncio.sleep(2)  # want fixed-wait
    assert expires(datetime.datetime.now())  # want time-dependence
    assert total(random.randint(1, 9))  # want randomness
    assert total(random.Random(7).random())


@pytest.mark.parametrize("n", [1])
def test_small(n):
    assert total(n) == n


@pytest.mark.parametrize("n", [1000])
def test_large(n):
    assert total(n) == n


class TestCart(unittest.TestCase):
    def test_one(self):
        self.assertEqual(total("a b"), 1)

    def test_other_string(self):
        self.assertEqual(total("ab"), 1)

    def test_two(self):  # want duplicate-test-body
        self.assertEqual(total("a b"), 1)
