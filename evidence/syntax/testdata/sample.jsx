// One row.
export const Row = memo(forwardRef((props, ref) => {
  useEffect(() => {
    track(props.id);
  }, []);
  return <li ref={ref}>It's {props.name}</li>;
}));

app.get("/rows", async (request, response) => {
  response.send(<Row />);
});

exports.count = function () {
  return 0;
};
